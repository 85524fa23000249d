export interface ImageReference {
  /** Empty when the reference names none, as are the tag and the digest. */
  readonly registry: string;
  readonly path: string;
  readonly tag: string;
  readonly digest: string;
}

const REGISTRY = /^([a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*|\[[\da-f:]+\])(:\d+)?$/i;
const PATH_AND_TAG = /^([a-z\d]+(?:(?:[./_]|__|-+)[a-z\d]+)*)(?::(\w[-\w.]{0,127}))?$/;
const DIGEST = /^sha(256:[\da-f]{64}|384:[\da-f]{96}|512:[\da-f]{128})$/;

function parseImageReference(text: string): ImageReference | undefined {
  if (text.length > 1024) return undefined;
  const [name = '', digest, ...more] = text.split('@');
  const [first = '', ...others] = name.split('/');
  const hasRegistry = others.length > 0 && (/[.:A-Z]/.test(first) || first === 'localhost');
  const [, path, tag = ''] = PATH_AND_TAG.exec(hasRegistry ? others.join('/') : name) ?? [];
  const isValid =
    more.length === 0 && (!hasRegistry || REGISTRY.test(first)) && (digest === undefined || DIGEST.test(digest));
  return path && isValid ? { registry: hasRegistry ? first : '', path, tag, digest: digest ?? '' } : undefined;
}

export type ImageInfo = Readonly<Record<keyof ImageReference | 'name' | 'reference' | 'referenceWithTag', string>>;

/** What classic rules see of an image, with Kyverno's default registry and tag filled in. */
export function describeImage(text: string, defaultRegistry = 'docker.io'): ImageInfo | undefined {
  const image = parseImageReference(text);
  if (!image) return undefined;
  const { path, digest } = image;
  const registry = image.registry || defaultRegistry;
  const repository = registry ? `${registry}/${path}` : path;
  const tag = image.tag || (digest ? '' : 'latest');
  const referenceWithTag = `${repository}:${tag}`;
  const reference = digest ? `${repository}@${digest}` : referenceWithTag;
  return { registry, path, tag, digest, name: path.slice(path.lastIndexOf('/') + 1), reference, referenceWithTag };
}
