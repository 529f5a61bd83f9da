#!/bin/bash
#SBATCH --partition=dev --time=5:00:00 --mem=4
./solver
