const CLUSTERS = '/clusters/';

/** Where a cluster's console is, under kygraph's root. Its API is below that. */
export const clusterPath = (name: string): string => CLUSTERS + encodeURIComponent(name);

/** The name in a cluster's path. An ARN's colons and slash may be as they are, since some proxies decode them. */
export function clusterIn(path: string): string | undefined {
  if (!path.startsWith(CLUSTERS)) return undefined;
  const written = path.slice(CLUSTERS.length);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

/** A path less that of this cluster, if it ends with it. What is left is any prefix that a proxy adds. */
export function rootOf(path: string, name: string | null | undefined): string {
  const whole = path.replace(/\/$/, '');
  for (let at = whole.indexOf(CLUSTERS); at >= 0; at = whole.indexOf(CLUSTERS, at + 1))
    if (clusterIn(whole.slice(at)) === name) return whole.slice(0, at);
  return whole;
}

/** A URL cannot hold `.` or `..` as a segment. */
export const isClusterName = (name: string): boolean => !/^\.{0,2}$/.test(name) && !/\p{Cc}|\p{Cs}/u.test(name);
