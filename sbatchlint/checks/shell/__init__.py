"""shell/: faults in the bash of a script that break the job."""
