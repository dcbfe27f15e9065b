# The paper's Table 7: the number of supplementary samples, on Office-Home.
method: shift_transfer
preset: cpu

tasks:  # DATA/OfficeHome/DOMAIN/CLASS/IMAGE; `--set task.dataset=PATH` names another place
  - {dataset: OfficeHome, source: Art, target: Clipart, interest_classes: 10}
  - {dataset: OfficeHome, source: Art, target: Product, interest_classes: 10}
  - {dataset: OfficeHome, source: Art, target: Real World, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Art, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Product, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Real World, interest_classes: 10}

params:  # the centre: the paper's values for Office-Home
  cotraining.lambda_w: 0.01
  cotraining.lambda_acc: 1
  cotraining.lambda_con: 0.1
  cotraining.lambda_diff: 0.1
  cotraining.supplementary_ratio: 2
  target_branch.lambda_con: 0.01

search:
  cotraining.supplementary_ratio: [0.8, 1, 1.6, 2, 4]  # times N
sampler: one_at_a_time
seeds: [0, 1, 2]
