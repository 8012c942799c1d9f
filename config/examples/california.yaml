# Median house values of California's census districts. Pace and Barry (1997).
studies:
  california:
    data: {sklearn: california_housing}
    target: MedHouseVal
    features:
      derive: {bedroom_ratio: AveBedrms / AveRooms}
      drop: [Latitude, Longitude]
    split: {test_size: 0.2, seed: 1}
    cv: {folds: 10}
    models:
      ols: {degree: [1, 2, 3]}
      lasso: {degree: [1, 2, 3], alpha: {from: 0, to: 1, steps: 11}}
      tree: {min_samples_leaf: 1}
      forest:
        max_features: {from: 2, to: 4}
        min_samples_leaf: {from: 1, to: 49}
        n_iter: 20
