# The paper's Table 5: every method on 12 pairs of domains of Office-Home.
# `--set task.split_seed=1` draws other classes of interest.
preset: cpu

tasks:  # DATA/OfficeHome/DOMAIN/CLASS/IMAGE; `--set task.dataset=PATH` names another place
  - {dataset: OfficeHome, source: Art, target: Clipart, interest_classes: 10}
  - {dataset: OfficeHome, source: Art, target: Product, interest_classes: 10}
  - {dataset: OfficeHome, source: Art, target: Real World, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Art, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Product, interest_classes: 10}
  - {dataset: OfficeHome, source: Clipart, target: Real World, interest_classes: 10}
  - {dataset: OfficeHome, source: Product, target: Art, interest_classes: 10}
  - {dataset: OfficeHome, source: Product, target: Clipart, interest_classes: 10}
  - {dataset: OfficeHome, source: Product, target: Real World, interest_classes: 10}
  - {dataset: OfficeHome, source: Real World, target: Art, interest_classes: 10}
  - {dataset: OfficeHome, source: Real World, target: Clipart, interest_classes: 10}
  - {dataset: OfficeHome, source: Real World, target: Product, interest_classes: 10}

search:  # zdda needs paired images, and randconv pixels
  method: [source_only, zdda_dc, cocogan, ctcc, shift_transfer, translate, ceiling]
sampler: grid
