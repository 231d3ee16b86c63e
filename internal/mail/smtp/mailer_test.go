package smtp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp"
)

func TestConfigurationErrorsNameTheFlag(t *testing.T) {
	check := func(flag string, config smtp.Config) {
		t.Helper()

		_, err := smtp.New(config)
		require.ErrorContains(t, err, flag, config.URL)
		assert.NotContains(t, err.Error(), secret)
	}

	for _, url := range []string{
		"", "host:587", "https://host", "smtp://", "smtp://host:0", "smtp://host:70000",
		"smtp://user:s3cret%@host", "smtp://user:1/s3cret@host", "smtp://user:1?s3cret@host", "smtp://user:1#s3cret@host",
		"smtp://user@host", "smtp://:s3cret@host", "smtp://host?password=s3cret", "smtp://host?tls=s3cret",
		"smtps://host?tls=none", "smtp://host?auth=plain", "smtp://user:s3cret@host?auth=plain&auth=login",
	} {
		check("--smtp-url", smtp.Config{URL: url})
	}

	oauth := smtp.OAuth{TokenURL: "https://example.org/token", ClientID: "id", ClientSecret: secret}

	check("--smtp-url", smtp.Config{URL: "smtp://host", OAuth: oauth})
	check("--smtp-url", smtp.Config{URL: "smtp://user:s3cret@host", OAuth: oauth})
	check("--smtp-oauth-client-id", smtp.Config{URL: "smtp://user@host", OAuth: smtp.OAuth{ClientSecret: secret}})
	check("--smtp-oauth-scope", smtp.Config{URL: "smtp://user@host", OAuth: smtp.OAuth{Scopes: []string{"mail"}}})
	check("--mail-rate", smtp.Config{URL: "smtp://host", RatePerMinute: -1})
	check("--smtp-timeout", smtp.Config{URL: "smtp://host", Timeout: -1})

	oauth.TokenURL = secret
	check("--smtp-oauth-token-url", smtp.Config{URL: "smtp://user@host", OAuth: oauth})
}
