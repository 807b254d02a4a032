"""A loaded file that remembers its original bytes, so that an edit can be spliced into them."""
