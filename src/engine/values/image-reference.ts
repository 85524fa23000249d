export interface ImageReference {
  /** Empty when the reference names none, as are the tag and the digest. */
  readonly registry: string;
  readonly path: string;
  readonly tag: string;
  readonly digest: string;
}

export function parseImageReference(text: string): ImageReference | undefined {
  if (text.length > 1024) return undefined;
  const [name = '', digest = '', ...more] = text.split('@');
  const [first = '', ...others] = name.split('/');
  const hasRegistry = others.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const [, path, tag = ''] =
    /^([a-z0-9][-a-z0-9_./]*)(?::(\w[-\w.]*))?$/.exec(hasRegistry ? others.join('/') : name) ?? [];
  return path && more.length === 0 ? { registry: hasRegistry ? first : '', path, tag, digest } : undefined;
}

export type ImageInfo = Readonly<Record<keyof ImageReference | 'name' | 'reference' | 'referenceWithTag', string>>;

/** What classic rules see of an image, with Kyverno's default registry and tag filled in. */
export function describeImage(text: string): ImageInfo | undefined {
  const image = parseImageReference(text);
  if (!image) return undefined;
  const { path, digest } = image;
  const registry = image.registry || 'docker.io';
  const tag = image.tag || (digest ? '' : 'latest');
  const referenceWithTag = `${registry}/${path}:${tag}`;
  const reference = digest ? `${registry}/${path}@${digest}` : referenceWithTag;
  return { registry, path, tag, digest, name: path.slice(path.lastIndexOf('/') + 1), reference, referenceWithTag };
}
