studies:
  houses:
    data: houses.csv
    target: y
    metric: mape
    weight: w
    features: {derive: {ratio: a / (1 + b)}, recode: {kind: {flat: house}}}
    cv: {folds: 3}
    models:
      ols: {}
      lasso: {degree: 2, alpha: {from: 0.01, to: 0.1, steps: 2}}
      boosting: {n_iter: 2}
      blend: {}
    predict: [new.csv]
