# Run this with: foldwise run config.yaml
# Only `data` and `target` are required. Relative paths start in the folder where you run it.
studies:
  my_study:
    data: {sklearn: diabetes} # replace with your own file or URL, such as houses.csv
    target: target # the column to predict

    # metric: mape # rmse, mae, mape or poisson
    # weight: sample_weight # a column of row weights
    # where: age > 0 # study only these rows
    # target_transform: log # learn on this scale; errors stay in the target's units

    # features:
    #   drop: [s6] # or `use: [...]` for only those
    #   derive: {bmi_by_bp: bmi * bp}

    # split:
    #   test_size: 0.2
    #   group: patient # if you will predict for new patients
    #   time: date # if you will predict the future
    #   series: store # with time: the same stores are predicted later
    #   horizon: 13 # with time: so many times ahead

    # With no `models`, every built-in family runs its default search.
    # models:
    #   ols: {degree: [1, 2]}
    #   lasso: {alpha: {from: 0.01, to: 10, steps: 7, log: true}}
    #   forest: {}

    # final: {model: ols} # to predict with another model than the winner
    # predict: [new_rows.csv] # files to predict for
