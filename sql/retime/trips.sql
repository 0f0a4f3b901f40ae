-- The trips that a proposal is made from and replayed on. The key is the direction.
WITH {scoped}
{retime/listed};
