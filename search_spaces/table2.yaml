# The paper's Table 2: every method, gray to edge, on its ten task pairs.
preset: cpu  # `--set preset=paper` on a GPU

tasks:  # downloads MNIST, Fashion-MNIST, EMNIST (0.6 GB) and NIST SD19 (1 GB)
  - {interest: mnist, irrelevant: fashion-mnist, source: gray, target: edge}
  - {interest: mnist, irrelevant: nist, source: gray, target: edge}
  - {interest: mnist, irrelevant: emnist, source: gray, target: edge}
  - {interest: fashion-mnist, irrelevant: mnist, source: gray, target: edge}
  - {interest: fashion-mnist, irrelevant: nist, source: gray, target: edge}
  - {interest: fashion-mnist, irrelevant: emnist, source: gray, target: edge}
  - {interest: nist, irrelevant: mnist, source: gray, target: edge}
  - {interest: nist, irrelevant: fashion-mnist, source: gray, target: edge}
  - {interest: emnist, irrelevant: mnist, source: gray, target: edge}
  - {interest: emnist, irrelevant: fashion-mnist, source: gray, target: edge}

search:
  method: [source_only, zdda, cocogan, zdda_dc, ctcc, shift_transfer, randconv, translate, ceiling]
sampler: grid
