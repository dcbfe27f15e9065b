# How many layers the coupled GAN's networks should share, which the paper does not study.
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

search:  # of seven layers each
  cogan.generator_shared_layers: [4, 5, 6]
  cogan.discriminator_shared_layers: [4, 5, 6]
sampler: grid
seeds: [0]  # `--set seeds=[0,1,2]` gives error bars
