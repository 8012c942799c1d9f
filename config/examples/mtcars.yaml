# Overfitting on 32 rows. Henderson and Velleman (1981).
studies:
  mtcars:
    data:
      url: https://raw.githubusercontent.com/vincentarelbundock/Rdatasets/1dcc2bf5f955cc1224a3e1307256e1fe86b68dae/csv/datasets/mtcars.csv
      sha256: 4d6dfa9b029dbcc15333a6e3598803fae8ae7c4d08605040b1706e6367695058
    target: hp
    features: {use: [mpg]}
    split: {test_size: 0.25, seed: 42}
    models:
      ols: {degree: [1, 2, 3, 4]}
