# The paper's method on small images that come with Python packages. Downloads nothing.
method: shift_transfer
preset: cpu

task:
  interest: digits          # scikit-learn's; labelled, but seen only as negatives
  irrelevant: font-letters  # drawn with Matplotlib's fonts; seen in both domains
  source: negative
  target: gray

params:  # these images are small and few, so short runs do
  cogan.width: 16
  cogan.steps: 800
  source_gan.steps: 600
  source_classifier.width: 16
  source_classifier.steps: 300
  classifier.width: 16
  classifier.steps: 300
  classifier.samples: 6000
  validator.steps: 600

search:
  cogan.generator_shared_layers: [5, 6]
  cotraining.lambda_diff: {low: 0.05, high: 1.0}
  cotraining.supplementary_ratio: [0.8, 1, 1.6, 2, 4]
  target_branch.lambda_con: {low: 1e-3, high: 0.1, log: true}

enqueue: [{}, {cogan.generator_shared_layers: 6}]  # tried first; {} is the defaults
objective: score  # needs no target images; target_accuracy is only reported
trials: 10
