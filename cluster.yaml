# A cluster on AWS for Ray's launcher: `ray up cluster.yaml`. See docs/cluster.md before you start one.
cluster_name: zsda
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
  # No public addresses: the launcher connects over your VPN or from a machine in the VPC.
  use_internal_ips: true

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # it runs the driver, and no trials
    node_config:
      InstanceType: m6i.xlarge
      # The launcher's own security group opens SSH to the world. Name one of yours that lets its
      # members reach each other, and allows SSH from your network only.
      SecurityGroupIds: &groups [sg-REPLACE]
      SubnetIds: &subnets [subnet-REPLACE]
      IamInstanceProfile: {Name: zsda-head}  # may start workers, and read and write the store's bucket
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}
  gpu:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: g5.xlarge
      InstanceMarketOptions: {MarketType: spot}
      SecurityGroupIds: *groups
      SubnetIds: *subnets
      IamInstanceProfile: {Name: zsda-worker}  # may read and write the store's bucket
      BlockDeviceMappings: *disk

docker:
  image: rayproject/ray:2.61.0-py311-gpu
  container_name: zsda
  run_options: ["--ulimit nofile=65536:65536"]

# Nodes get the dependencies only. zsda itself, your modules and your data come with each sweep.
file_mounts:
  /tmp/constraints.txt: ./constraints.txt
setup_commands:
  - pip install -r /tmp/constraints.txt

head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
