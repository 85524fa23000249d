export type ObjectIdKind = 'policy' | 'hash' | 'expiry' | 'request';

/** Built from a uid and its type alone, so it is the same on every replica and new when the object is. */
export function objectId(kind: ObjectIdKind, type: string, uid: string): string {
  return Buffer.from(`${kind} ${type} ${uid}`).toString('base64url');
}

/** Undefined unless `id` is an object's ID of this kind. A loop's ID has a slash, which these never do. */
export function parseObjectId(kind: ObjectIdKind, id: string): { type: string; uid: string } | undefined {
  const [, type = '', ...rest] = Buffer.from(id, 'base64url').toString().split(' ');
  const uid = rest.join(' ');
  return objectId(kind, type, uid) === id ? { type, uid } : undefined;
}
