# What `snakemake --cores 8` runs. It needs no network. README.md in this folder has every key.
studies:
  diabetes: # Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn
    data: {sklearn: diabetes}
    target: target

  cubic: # the truth is known, so bias and variance can be measured
    data:
      generate: {y: x ** 3, x: {from: -2, to: 3}, rows: 100, noise: 3, seed: 23}
    target: y
    split: {test_size: 0.25, seed: 100}
    models:
      ols: {degree: {from: 1, to: 25}}
