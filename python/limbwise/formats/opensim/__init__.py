"""Files for OpenSim's full-body model of Rajagopal et al. (2016), and its like."""
