# conda env create -f environment.yml && conda activate gbcourse && gbcourse start
name: gbcourse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  # The course
  - cloudpickle>=3.1
  - ipykernel>=6.29
  - ipython>=8.18
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyter_client>=8.6
  - jupyter_core>=5.7
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - lightgbm>=4.5
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - mistune>=3.1
  - nbclient>=0.10
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10
  - pip>=24
  - psutil>=5.9
  - pygments>=2.17
  - scikit-learn>=1.7
  - scipy>=1.13
  - tornado>=6.4
  - tqdm>=4.66
  - traitlets>=5.13
  - xgboost>=3.0
  # Tests, benchmarks and writing homework
  - hatchling>=1.27
  - hypothesis>=6.100
  - mypy>=1.11
  - nbgrader>=0.9.5
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist>=3.8
  - pyyaml>=6
  - ruff>=0.8
  - threadpoolctl>=3.1
  - pip:
      - landlock>=1.0.0.dev5; sys_platform == 'linux'
      - pyseccomp>=0.1.2; sys_platform == 'linux'
      - playwright>=1.45
      - --editable .
