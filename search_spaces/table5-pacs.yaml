# The paper's Table 5: every method on 12 pairs of domains of PACS, a stand-in for Office-Home.
# `--set task.split_seed=1` draws other classes of interest.
preset: cpu

tasks:  # DATA/PACS/DOMAIN/CLASS/IMAGE; `--set task.dataset=PATH` names another place
  - {dataset: PACS, source: art_painting, target: cartoon, interest_classes: 4}
  - {dataset: PACS, source: art_painting, target: photo, interest_classes: 4}
  - {dataset: PACS, source: art_painting, target: sketch, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: art_painting, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: photo, interest_classes: 4}
  - {dataset: PACS, source: cartoon, target: sketch, interest_classes: 4}
  - {dataset: PACS, source: photo, target: art_painting, interest_classes: 4}
  - {dataset: PACS, source: photo, target: cartoon, interest_classes: 4}
  - {dataset: PACS, source: photo, target: sketch, interest_classes: 4}
  - {dataset: PACS, source: sketch, target: art_painting, interest_classes: 4}
  - {dataset: PACS, source: sketch, target: cartoon, interest_classes: 4}
  - {dataset: PACS, source: sketch, target: photo, interest_classes: 4}

search:  # zdda needs paired images, and randconv pixels
  method: [source_only, zdda_dc, cocogan, ctcc, shift_transfer, translate, ceiling]
sampler: grid
