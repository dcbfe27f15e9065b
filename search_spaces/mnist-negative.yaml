# The paper's method on MNIST, negative to gray: its weights, sample count and sharing depths.
method: shift_transfer
preset: cpu

task: {interest: mnist, irrelevant: fashion-mnist, source: negative, target: gray}

params:  # half-width networks, which is enough for this shift
  cogan.width: 16
  cogan.steps: 1000
  source_gan.steps: 800
  source_classifier.width: 16
  classifier.width: 16
  classifier.steps: 300

search:
  cogan.generator_shared_layers: {low: 4, high: 6}
  cogan.discriminator_shared_layers: {low: 4, high: 6}
  cotraining.lambda_con: {low: 0.05, high: 1.0}
  cotraining.lambda_diff: {low: 0.05, high: 1.0}
  cotraining.supplementary_ratio: [0.8, 1, 1.6, 2, 4]
  target_branch.lambda_con: {low: 1e-3, high: 0.1, log: true}
  target_branch.lambda_task: {low: 0.01, high: 1, log: true}
enqueue: [{}]  # the defaults go first
trials: 24
