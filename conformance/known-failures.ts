const REQUESTER = "it needs the requester's identity, which a watch does not know";

/** The cluster cases that fail, or may, and why. Any other failure is a regression. */
export const KNOWN_FAILURES = new Map([
  ['generate-cpol-corner-generate-event-upon-edit', REQUESTER],
  ['lib-other-audit-event-on-delete', REQUESTER],
  [
    'generate-foreach-cpol-clone-sync-cpol-clone-sync-create-delete-source',
    'it makes the clone itself and deletes the source at once, so it passes only if kygraph gets in between',
  ],
  [
    'mutate-cpol-corner-trigger-name-exceeds-63-characters',
    'its update changes nothing, so a webhook sees it and a watch does not',
  ],
  [
    'lib-kubeops-config-syncer-secret-generation-from-rancher-capi',
    "it wants a Secret that someone else made overwritten, and kygraph's triggers leave such an object alone",
  ],
]);
