package cli

import (
	"crypto/tls"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

const brokerSecret = "s3cret-of-the-broker"

// shellWithBrokers starts a live server with the brokers that those flags of serve describe.
func shellWithBrokers(t *testing.T, line string) *shell {
	t.Helper()

	return &shell{Server: dakiktest.StartLive(t, dakiktest.WithBrokers(serveConfig(t, line).Brokers...)), t: t}
}

func TestKafkaWithTLSAndEachLogin(t *testing.T) {
	certificate, file := dakiktest.LoopbackCertificate(t)

	cluster, err := kfake.NewCluster(kfake.AllowAutoTopicCreation(), kfake.EnableSASL(),
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert}),
		kfake.Superuser("PLAIN", "plain", brokerSecret),
		kfake.Superuser("SCRAM-SHA-256", "scram-sha-256", brokerSecret),
		kfake.Superuser("SCRAM-SHA-512", "scram-sha-512", brokerSecret))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)

	address := "--kafka-brokers " + strings.Join(cluster.ListenAddrs(), ",")
	trusted := " --kafka-tls-ca " + file
	known := " --kafka-tls-cert " + file + " --kafka-tls-key " + file
	login := func(mechanism string) string {
		return " --kafka-sasl " + mechanism + " --kafka-username " + mechanism + " --kafka-password " + brokerSecret
	}

	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()

			s := shellWithBrokers(t, address+trusted+known+login(mechanism)+" --topic-prefix farm."+mechanism)
			s.AwaitRun(s.StopPump("pump-1").GetId(), automationv1.RunStatus_RUN_STATUS_SENT)
			s.AwaitBroker("kafka", dakiktest.CaughtUp)

			var records int64
			for _, partition := range cluster.PartitionInfos("farm." + mechanism + ".automation.command.requested") {
				records += partition.HighWatermark
			}

			require.EqualValues(t, 1, records)
			require.Regexp(t, `kafka +publishing +up +.* 0 +-\nkafka +consuming +up `, s.mustRun("status").stdout)
		})
	}

	for name, refused := range map[string]struct{ flags, cause string }{
		"unknown authority": {" --kafka-tls" + login("plain"), "certificate signed by unknown authority"},
		"no certificate":    {trusted + login("plain"), ""},
		"wrong password":    {trusted + known + login("plain") + "-not", "wrong or missing login"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			s := shellWithBrokers(t, address+refused.flags)
			s.AwaitBroker("kafka", dakiktest.Down)

			shown := s.mustRun("status").stdout
			require.Regexp(t, `kafka +publishing +down .*`+refused.cause, shown)
			require.NotContains(t, shown, brokerSecret)
		})
	}
}

func TestBrokerFlagsThatCannotWorkAreRefusedWithoutTheirSecrets(t *testing.T) {
	_, file := dakiktest.LoopbackCertificate(t)

	for flags, want := range map[string]string{
		"--topic-prefix a/#":                                    "--topic-prefix must be",
		"--kafka-brokers 127.0.0.1":                             "must be HOST:PORT",
		"--kafka-brokers 127.0.0.1:SECRET":                      "must be HOST:PORT",
		"--mqtt-url mqtt://127.0.0.1:99999":                     "the MQTT URL is malformed",
		"--kafka-brokers u:SECRET@127.0.0.1:1":                  "must be HOST:PORT",
		"--kafka-brokers 127.0.0.1:1 --kafka-password SECRET":   "needs all of",
		"--kafka-brokers 127.0.0.1:1 --kafka-run-id-field=":     "must name a field",
		"--kafka-brokers 127.0.0.1:1 --kafka-tls-ca cli.go":     "--kafka-tls-ca holds no PEM certificate",
		"--kafka-brokers 127.0.0.1:1 --kafka-tls-key " + file:   "must be used together",
		"--mqtt-url mqtt://u:SECRET%@127.0.0.1":                 "the MQTT URL is malformed",
		"--mqtt-url mqtt://u:1/SECRET@127.0.0.1":                "the MQTT URL is malformed",
		"--mqtt-url http://u:SECRET@127.0.0.1":                  "the MQTT URL is malformed",
		"--mqtt-url mqtt://127.0.0.1:1 --mqtt-tls-ca " + file:   "begins with mqtts://",
		"--mqtt-url mqtts://127.0.0.1:1 --mqtt-tls-ca none.pem": "read --mqtt-tls-ca",

		"--kafka-brokers 127.0.0.1:1 --kafka-sasl gssapi --kafka-username u --kafka-password SECRET": "must be plain,",
	} {
		err := execute(t.Context(), nil, split("serve "+strings.ReplaceAll(flags, "SECRET", brokerSecret))).err
		require.ErrorContains(t, err, want, flags)
		require.NotContains(t, err.Error(), brokerSecret)
	}
}
