# Which features does a tip depend on? Each model has its own. Bryant and Smith (1995).
studies:
  tips:
    data:
      url: https://raw.githubusercontent.com/mwaskom/seaborn-data/71e2436a092d714350de0fc409ca8a8714e7e78f/tips.csv
      sha256: e54cc4d2ce1bff65d32ca60b3e4b802e06bde1d7e7caf6f796f6bf7370e863b0
    target: tip
    split: {test_size: 0, duplicates: independent} # two tables left the same tip on the same bill
    models:
      bill: {family: ols, degree: 1, features: {use: [total_bill]}}
      bill_and_size: {family: ols, degree: 1, features: {use: [total_bill, size]}}
      categories: {family: ols, degree: 1, features: {use: [sex, smoker, day, time]}}
      everything: {family: ols, degree: 1, features: {derive: {size: size > 2}}}
      weekdays:
        family: ols
        degree: 1
        features:
          derive: {size: size > 2}
          recode: {day: {Thur: Weekday, Fri: Weekday}}
