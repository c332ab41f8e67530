theory: null
likelihood:
  data:
    type: []
    speed: -1
    stop_at_error: false
    version: null
    external: true
    output_params:
    - product
    input_params:
    - mu
    - shift
    - noise
params:
  product:
    derived: true
  mu:
    prior:
      dist: norm
      loc: 0
      scale: 2
    proposal: 1
  shift:
    prior:
      min: -1
      max: 3
    proposal: 1
  noise:
    value: 0.7
  total:
    derived: 'lambda mu, shift: mu + shift'
sampler:
  mcmc:
    sampler_type: mcmc
    supports_periodic_params: true
    burn_in: 0
    max_tries: 40d
    covmat: null
    covmat_params: null
    proposal_scale: 2.4
    output_every: 60s
    learn_every: 40d
    temperature: 1
    learn_proposal: true
    learn_proposal_Rminus1_max: 2.0
    learn_proposal_Rminus1_max_early: 30.0
    learn_proposal_Rminus1_min: 0.0
    max_samples: 800
    Rminus1_stop: 0
    Rminus1_cl_stop: 0.2
    Rminus1_cl_level: 0.95
    Rminus1_single_split: 4
    measure_speeds: true
    oversample_power: 0.4
    oversample_thin: true
    drag: false
    blocking:
    - - 1
      - - mu
        - shift
    callback_function: null
    callback_every: null
    seed: 1
    check_every: null
    oversample: null
    drag_limits: null
    fallback_covmat_scale: 4
    version: 3.6.2
output: cobaya
version: 3.6.2
