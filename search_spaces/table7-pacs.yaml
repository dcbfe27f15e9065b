# The paper's Table 7: the number of supplementary samples, on PACS, a stand-in for Office-Home.
method: shift_transfer
preset: cpu

tasks:  # DATA/PACS/DOMAIN/CLASS/IMAGE; `--set task.dataset=PATH` names another place
  - {dataset: PACS, source: art_painting, target: cartoon, interest_classes: 4}
  - {dataset: PACS, source: art_painting, target: photo, interest_classes: 4}
  - {dataset: PACS, source: art_painting, target: sketch, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: art_painting, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: photo, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: sketch, interest_classes: 4}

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
