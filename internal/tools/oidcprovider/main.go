// Oidcprovider serves mockoidc on loopback for the browser tests, until its input closes. It prints its registration
// as a line of JSON, and signs in one person without asking, whose address and groups are its arguments.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/oauth2-proxy/mockoidc"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: oidcprovider EMAIL [GROUP ...]")
	}

	provider, err := mockoidc.Run()
	if err != nil {
		log.Fatal(err)
	}

	provider.QueueUser(&mockoidc.MockUser{Subject: "u-7", Email: os.Args[1], EmailVerified: true, Groups: os.Args[2:]})

	registration := map[string]string{"issuer": provider.Issuer(), "id": provider.ClientID, "secret": provider.ClientSecret}
	if err := json.NewEncoder(os.Stdout).Encode(registration); err != nil {
		log.Fatal(err)
	}

	_, _ = io.Copy(io.Discard, os.Stdin)
}
