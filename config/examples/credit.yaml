# Categories and their interactions. James, Witten, Hastie and Tibshirani; simulated.
studies:
  credit:
    data:
      url: https://raw.githubusercontent.com/JWarmenhoven/ISLR-python/4100e941914519eea18385daadc9b3dab99ca8e2/Notebooks/Data/Credit.csv
      sha256: 1ba1be5c85421f59dffe61794190513ae14a0c9caed6da24da229a57ca384d97
    target: Balance
    features: {use: [Ethnicity, Limit, Student]}
    split: {test_size: 0.25, seed: 1}
    models:
      ols: {degree: [1, 2]}
