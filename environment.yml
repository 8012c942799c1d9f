name: foldwise
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.13
  - cloudpickle>=3.0
  - jinja2>=3.1
  - joblib>=1.4
  - lightgbm>=4.6
  - matplotlib-base>=3.10
  - numba>=0.63
  - numpy>=2.0
  - pandas>=3.0
  - pillow>=10
  - pooch>=1.8
  - psutil>=6.0
  - pyarrow>=20
  - pydantic>=2.11
  - requests>=2.31
  - scikit-learn>=1.9
  - scipy>=1.15
  - threadpoolctl>=3.5
  - pip
  - pip:
      - python-calamine>=0.12
      - snakemake[reports]>=9.27
