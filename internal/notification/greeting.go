package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

// greeting returns the settings' templates, with the built-in ones for those that are empty.
func (s settings) greeting() column.Greeting {
	return render.WithDefaults(column.Greeting{Language: string(s.Language), Subject: s.SubjectTemplate, Body: s.BodyTemplate})
}

// greetingOfDay is the one that the day's approval fixed, or until then that of the settings.
func (s *Service) greetingOfDay(ctx context.Context, row *ent.Day) (*render.Greeting, error) {
	if row.Greeting != nil {
		return render.ParseGreeting(*row.Greeting)
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	return render.ParseGreeting(current.greeting())
}

// greetingToFix is what an approval stores with a day. The transaction has store.DecisionLock.
func greetingToFix(_ context.Context, _ *ent.Client, current settings) (*column.Greeting, error) {
	return new(current.greeting()), nil
}

// checkGreeting refuses settings whose greeting cannot be rendered. The transaction has store.DecisionLock.
func checkGreeting(_ context.Context, _ *ent.Client, row *ent.MailSettings) error {
	_, err := render.ParseGreeting(settings{MailSettings: row}.greeting())

	return err
}

// greetingMessage is one person's greeting, with a new Message-ID.
func (s *Service) greetingMessage(_ settings, greeting *render.Greeting, to person.Person, date time.Time) mail.Message {
	return s.newMessage(greeting.Render(to, date), mail.Address{Name: to.Name, Address: to.Email})
}
