"""An audience: the phones, the wall and the vote, and who may do what. Nothing here is written to the disk."""
