//go:build !unix

package smtp

// quiet has no way to look here, so it is Send that finds a closed connection, and dials again.
func (s *socket) quiet() bool { return true }
