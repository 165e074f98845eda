"""Tells an owner's server that a job has ended.

A job's webhook is stored with the job. The transaction that ends the job also adds the deliveries,
so no crash can come between the two. The sender takes them from the ledger, and repeats each until
its receiver has accepted it or its time is up.
"""
