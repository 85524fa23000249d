const REQUESTER = "it needs the requester's identity, which a watch does not know";

/** The cluster cases that cannot pass, and why. Any other failure is a regression. */
export const KNOWN_FAILURES = new Map([
  ['generate-cpol-corner-generate-event-upon-edit', REQUESTER],
  ['lib-other-audit-event-on-delete', REQUESTER],
]);
