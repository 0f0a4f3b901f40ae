-- matters(suspects, trips): under one trip in fifty is too few to raise a doubt.
50 * {suspects} >= {trips}
