// Package smtp sends mail through a mail server, or into a folder for a dry run. go-mail's SMTP client speaks the
// protocol. These invariants hold:
//
//   - A server can deliver a mail only once it has the final dot, which closing the body writes. A failure before the
//     close is safe to retry. From the close on, the mail is Unanswered unless the server accepts or refuses it.
//   - Nothing is written after the context's deadline (socket.go), since the sender's claim on the person ends there.
//     go-mail's own context bounds only the dial.
//   - No error and no Cause contains a server's text, which may quote an address or a password (result.go).
//
// The package calls go-mail's smtp.Client, not the mail.Client above it, for three reasons.
// Its SendError flattens the reply into a message, whereas telling a bad mailbox from a blocked sender needs the reply's
// text (reply.go). It writes From and To in a way that does not keep every name as it is (message.go). And it encodes an
// image again for each mail, and cannot be given one that is encoded already (body.go).
//
// The socket also limits the size of a reply, which go-mail would read into memory without end.
package smtp
