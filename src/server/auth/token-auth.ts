import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { RbacChanges } from '../../kube/access/rbac-changes.js';
import type { KubeClient } from '../../kube/client/client.js';
import type { Cluster } from '../../kube/cluster.js';
import { codedError } from '../../resolvers/common/errors.js';
import type { Caller } from '../../resolvers/common/viewer.js';
import { asRecord, asStrings, asText, isRecord } from '../../runtime/json.js';
import { RateLimiter } from '../limits/rate-limiter.js';
import { AccessReviews, type Principal } from './access-reviews.js';
import type { Authenticator } from './authenticator.js';
import { ReviewGate } from './review-gate.js';
import { whyRefused } from './token-refusal.js';

/** The API server remembers a good token for another 10 s, and a subscription looks again every 5 s. */
const TOKEN_MS = 10_000;
const MAX_TOKENS = 10_000;
const LONGEST_TOKEN = 16_384;
/** For one address. Each unknown token costs the API server a review, so guessing is slowed down. */
const BAD_TOKENS = { perSecond: 10, burst: 200 };

interface Review {
  readonly at: number;
  /** For a token that the cluster does not accept, what its caller is told. */
  readonly principal: Promise<Principal | string>;
}

/** Callers are whoever their Kubernetes bearer token says, and may do what Kubernetes lets that user do. */
export function authenticateByToken(
  cluster: Cluster,
  clientFor: (token: string) => KubeClient,
  lifetime: AbortSignal,
): Authenticator {
  const { clock, reader, log } = cluster;
  const access = new AccessReviews(cluster, RbacChanges.of(cluster, lifetime));
  const gate = new ReviewGate('tokenreviews', clock, log);
  const badTokens = new RateLimiter(clock, BAD_TOKENS.perSecond, BAD_TOKENS.burst);
  const reviews = new LRUCache<string, Review>({ max: MAX_TOKENS });
  /** Digests of tokens that were good when last reviewed, which others' bad tokens must not lock out. */
  const trusted = new LRUCache<string, true>({ max: MAX_TOKENS });

  async function review(token: string): Promise<Principal | string> {
    const status = await gate.pass(() => reader.review('TokenReview', { token }));
    const { username, uid, groups, extra } = asRecord(status.user);
    const user = asText(username);
    if (status.authenticated !== true || !user || user === 'system:anonymous')
      return whyRefused(token, asText(status.error) ?? '');
    const subject = { user, uid: asText(uid), groups: asStrings(groups), extra: isRecord(extra) ? extra : undefined };
    return { subject, key: hash('sha256', JSON.stringify(subject), 'base64url').slice(0, 22) };
  }

  async function identify(token: string, address: string): Promise<Principal> {
    const digest = hash('sha256', token, 'base64url');
    let known = reviews.get(digest);
    if (!known || Math.abs(clock.now() - known.at) >= TOKEN_MS) {
      const onTrial = !trusted.has(digest);
      if (onTrial && !badTokens.take(address))
        throw codedError('RATE_LIMITED', 'Too many unknown tokens have come from this address.');
      reviews.set(digest, (known = { at: clock.now(), principal: review(token) }));
      known.principal.then(
        (principal) => {
          const isGood = typeof principal !== 'string';
          if (isGood) trusted.set(digest, true);
          else trusted.delete(digest);
          if (isGood && onTrial) badTokens.refund(address);
        },
        () => {
          reviews.delete(digest);
          if (onTrial) badTokens.refund(address);
        },
      );
    }
    const principal = await known.principal;
    if (typeof principal === 'string') throw codedError('UNAUTHENTICATED', principal);
    return principal;
  }

  return async (authorization, address): Promise<Caller> => {
    const token = /^Bearer +([!-~]+) *$/i.exec(authorization ?? '')?.[1];
    if (!token || token.length > LONGEST_TOKEN)
      throw codedError('UNAUTHENTICATED', 'Send a Kubernetes token as "Authorization: Bearer TOKEN".');
    let principal = await identify(token, address);
    return {
      name: principal.subject.user,
      get access() {
        return principal.key;
      },
      get client() {
        return clientFor(token);
      },
      decide: (action) => access.decide(principal, action),
      confirm: async () => {
        principal = await identify(token, address);
      },
    };
  };
}
