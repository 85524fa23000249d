import { decodeJwt } from 'jose/jwt/decode';
import { timeOf } from '../../formats/time-text.js';
import { asNumber } from '../../runtime/json.js';

/** Why a token was refused, as far as its holder may know. The review's own error can name other issuers and audiences. */
export function whyRefused(token: string, reviewError: string): string {
  const refused = 'The cluster does not accept this token';
  let expiresAt = Infinity;
  try {
    expiresAt = (asNumber(decodeJwt(token).exp) ?? Infinity) * 1000;
  } catch {
    // It is no JWT.
  }
  if (expiresAt > 0 && expiresAt <= Date.now()) return `${refused}: it expired at ${timeOf(expiresAt)}.`;
  return /audience/.test(reviewError) ? `${refused}: it is for another audience.` : `${refused}.`;
}
