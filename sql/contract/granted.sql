-- granted(): an aggregate over waivers that gives the one that holds. With :claims, a claim does unless it was rejected.
coalesce(min(exception_id) FILTER (WHERE decision = 'approved'),
         iif(:claims AND NOT max(decision = 'rejected'), min(exception_id), NULL))
