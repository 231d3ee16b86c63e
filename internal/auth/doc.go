// Package auth knows who is calling. A caller shows an API key (key.go), an OIDC provider's token (package oidc), or the
// secret of a browser's sign-in (sign_in.go), which they get with a key, through OIDC or by a link (link.go).
//
// The secret of a key, a sign-in or a link is random and is stored only as a hash. Every call looks its secret up, so a
// revocation takes effect at once on every replica.
//
// The package knows an approver only by id. The daily mail, whose table that is, registers a LockApproverFunc.
package auth
