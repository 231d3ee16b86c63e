package app

import (
	"log/slog"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/broker/kafka"
	"github.com/dakik-dev/dakik/internal/broker/mqtt"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
)

// NewBrokers returns a broker for each config that is not nil.
func NewBrokers(kafkaConfig *kafka.Config, mqttConfig *mqtt.Config) (brokers []broker.Broker, err error) {
	if kafkaConfig != nil {
		cluster, err := kafka.New(*kafkaConfig)
		if err != nil {
			return nil, err
		}

		brokers = append(brokers, cluster)
	}

	if mqttConfig != nil {
		server, err := mqtt.New(*mqttConfig)
		if err != nil {
			return nil, err
		}

		brokers = append(brokers, server)
	}

	return brokers, nil
}

// MailConfig says how mail is sent, and where the staff list comes from. A service that has no URL is not used.
type MailConfig struct {
	From mail.Address
	SMTP smtp.Config
	// DryRunFolder gets each mail as a file, in place of the mail server.
	DryRunFolder string
	Staff        staff.Config
}

// NewMailSetup builds the mailer and the staff service's client.
func NewMailSetup(config MailConfig, logger *slog.Logger) (setup notification.Setup, err error) {
	setup = notification.Setup{From: config.From, DryRun: config.DryRunFolder != "", SendTimeout: config.SMTP.Timeout}

	switch {
	case setup.DryRun:
		logger.Warn("this is a dry run: mails are written to files and not sent", "folder", config.DryRunFolder)
		setup.Mailer, err = smtp.NewFolder(config.DryRunFolder)
	case config.SMTP.URL != "":
		setup.Mailer, err = smtp.New(config.SMTP)
	}

	if err == nil && config.Staff.URL != "" {
		setup.Staff, err = staff.New(config.Staff)
	}

	return setup, err
}
