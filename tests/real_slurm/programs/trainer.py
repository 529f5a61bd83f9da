"""One step of a Lightning trainer on 2 nodes of 2 devices. Each worker says who it is."""

import os

import lightning
import torch


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, batch):
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


trainer = lightning.Trainer(devices=2, num_nodes=2, strategy="ddp", max_steps=1, barebones=True)
trainer.fit(Model(), torch.utils.data.DataLoader(torch.ones(8, 1)))
print(f"\nWORKER {os.environ['SLURMD_NODENAME']} {trainer.global_rank}\n", end="", flush=True)
