/** How many hubs a request has passed through. */
export const HUBS = 'kygraph-hubs';

/** Set by a hub with `--auth`, which anyone may be able to reach. A kygraph that trusts every caller refuses such a request. */
export const SHARED_HUB = 'kygraph-shared-hub';
