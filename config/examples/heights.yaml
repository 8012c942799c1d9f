# A redundant column changes no prediction, and the report names it. UCLA's SOCR; simulated.
studies:
  heights:
    data:
      url: https://raw.githubusercontent.com/DevanshKarania/Project104/44ab7825001eda153a14fb7fc552279e1e944bc8/SOCR-HeightWeight.csv
      sha256: 01c2579a687b84f0564cb1010403fc73c4a570e64874746af48326d96429cbae
    target: Weight(Pounds)
    split: {test_size: 0}
    models:
      ols: {degree: 1}
      with_cm:
        family: ols
        degree: 1
        features:
          derive: {Height(cm): "`Height(Inches)` * 2.54"}
