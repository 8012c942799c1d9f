# A curve through fuel economy against power. StatLib's Auto MPG.
studies:
  mpg:
    data:
      url: https://raw.githubusercontent.com/mwaskom/seaborn-data/71e2436a092d714350de0fc409ca8a8714e7e78f/mpg.csv
      sha256: c14b8b855ea7ee86cb9736bf8caaf281c4685ca08826f3eb2acaccaaf40f0d5a
    target: mpg
    where: horsepower > 0
    features: {use: [horsepower]}
    split: {test_size: 0.1, seed: 42}
    models:
      ols: {degree: 3}
      any_degree: {family: ols, degree: {from: 1, to: 8}}
