package smtptest

import (
	"slices"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type credentials struct{ user, password string }

func (s *Server) acceptsLogin(given credentials) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.required == credentials{} || s.required == given
}

func (s *session) AuthMechanisms() []string { return s.server.options.Mechanisms }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	if !slices.Contains(s.AuthMechanisms(), mechanism) {
		return nil, smtp.ErrAuthUnknownMechanism
	}

	switch mechanism {
	case "LOGIN":
		var user []byte

		return saslFunc(func(response []byte) ([]byte, bool, error) {
			switch {
			case response == nil:
				return []byte("Username:"), false, nil
			case user == nil:
				user = response

				return []byte("Password:"), false, nil
			default:
				return nil, true, s.logIn(mechanism, string(user), string(response))
			}
		}), nil
	case "XOAUTH2":
		return saslFunc(func(response []byte) ([]byte, bool, error) {
			user, token, _ := strings.Cut(strings.TrimRight(string(response), "\x01"), "\x01auth=Bearer ")

			return nil, true, s.logIn(mechanism, strings.TrimPrefix(user, "user="), token)
		}), nil
	default:
		return sasl.NewPlainServer(func(_, user, password string) error {
			return s.logIn(mechanism, user, password)
		}), nil
	}
}

func (s *session) logIn(mechanism, user, password string) error {
	given := credentials{user, password}
	if !s.server.acceptsLogin(given) {
		// The worst that a server can do with a secret, so that tests see whether a client passes it on.
		return Reply(535, "5.7.8", "Not accepted: "+password)
	}

	s.given = given

	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()

	s.server.logins = append(s.server.logins, mechanism)

	return nil
}

type saslFunc func(response []byte) (challenge []byte, done bool, err error)

func (e saslFunc) Next(response []byte) ([]byte, bool, error) { return e(response) }
