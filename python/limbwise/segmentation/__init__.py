"""Moving people cut out of fixed-camera video, and single images divided into regions."""
