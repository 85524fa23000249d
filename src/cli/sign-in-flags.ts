import { InvalidArgumentError, Option } from 'commander';
import { isLoopback } from '../server/limits/origins.js';
import { listOption } from './flags.js';

function plainUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && !url.username && !url.password && !url.search && !url.hash ? url : undefined;
}

function issuerUrl(text: string): URL {
  const url = plainUrl(text);
  if (url?.protocol === 'https:') return url;
  throw new InvalidArgumentError("Give the https URL that is the API server's --oidc-issuer-url.");
}

function publicUrl(text: string): URL {
  const url = plainUrl(text);
  if (!url || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname))))
    throw new InvalidArgumentError('Give an https URL, such as https://kygraph.example. Only loopback may have http.');
  url.pathname = url.pathname.replace(/\/*$/, '/');
  return url;
}

export const signInOptions = (): Option[] =>
  [
    new Option('--oidc-issuer <url>', 'let people sign in with this provider; it implies --auth token').argParser(
      issuerUrl,
    ),
    new Option('--oidc-client-id <id>', 'a client whose ID tokens the API server accepts'),
    new Option('--oidc-client-secret-file <file>', "holds the client's secret, unless it is a public client"),
    listOption('--oidc-scope <scope>', 'ask for this, in place of email, profile, groups and offline_access'),
    new Option('--oidc-ca-file <file>', "trust this PEM certificate for the provider's HTTPS"),
    new Option('--public-url <url>', 'where browsers reach kygraph').argParser(publicUrl),
    new Option('--session-key-file <file>', 'a secret that replicas share, by which sign-ins also outlast a restart'),
  ].map((option) => option.helpGroup('Sign-in:'));
