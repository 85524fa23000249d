import type { Catalog } from '../../kube/discovery/catalog.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { isGlob, matchesGlob } from '../values/glob.js';

/** An entry of a rule's `kinds`. Each part is a glob; an empty subresource means the resource itself. */
export interface KindSelector {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly subresource: string;
}

/** A resource, or one of its subresources, that a rule names. */
export interface Target {
  readonly type: ResourceType;
  readonly subresource: string;
}

const isVersion = (piece: string): boolean => /^(\*|v\d+((alpha|beta)\d+)?)$/.test(piece);
const isLowerCase = (piece: string): boolean => piece === piece.toLowerCase();

/** Reads `Pod`, `v1/Pod`, `Pod/exec`, `Pod.exec`, `apps/v1/Deployment/scale` and the like. */
export function parseKindSelector(text: string): KindSelector | undefined {
  const lastSlash = text.lastIndexOf('/') + 1;
  const pieces = (text.slice(0, lastSlash) + text.slice(lastSlash).replaceAll('.', '/')).split('/');
  const [a = '', b = '', c = '', d = ''] = pieces;
  const selector = (group: string, version: string, kind: string, subresource = ''): KindSelector | undefined =>
    kind === '' ? undefined : { group, version, kind, subresource };
  switch (pieces.length) {
    case 1:
      return selector('*', '*', a);
    case 2:
      return isVersion(a) && !(a === '*' && isLowerCase(b)) ? selector('*', a, b) : selector('*', '*', a, b);
    case 3: {
      // Kyverno takes any leading `*` for a version, and so reads `*/v1/Pod` as a kind called v1.
      const startsWithGroup = a === '*' ? isVersion(b) && (b !== '*' || !isLowerCase(c)) : !isVersion(a);
      return startsWithGroup ? selector(a, b, c) : selector('*', a, b, c);
    }
    case 4:
      return selector(a, b, c, d);
    default:
      return undefined;
  }
}

/** Everything that the selector names, in every served version. */
export function resolveKindSelector(selector: KindSelector, catalog: Catalog): Target[] {
  const { group, version, kind, subresource } = selector;
  const includesResource = subresource === '' || (kind === '*' && subresource === '*');
  return (isGlob(kind) ? catalog.types : catalog.ofKind(kind))
    .filter(
      (type) => matchesGlob(group, type.group) && matchesGlob(version, type.version) && matchesGlob(kind, type.kind),
    )
    .flatMap((type) => {
      const named = subresource === '' ? [] : type.subresources.filter((name) => matchesGlob(subresource, name));
      return [...(includesResource ? [''] : []), ...named].map((name) => ({ type, subresource: name }));
    });
}
