package notification

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailimage"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

// greeting returns the settings' greeting as it is stored, so an empty template stands for the built-in one.
func (s settings) greeting() column.Greeting {
	return column.Greeting{
		Language: string(s.Language), Subject: s.SubjectTemplate, Body: s.BodyTemplate,
		Markdown: s.BodyFormat == mailsettings.BodyFormatMarkdown, SenderName: s.SenderName, ReplyTo: s.ReplyTo,
	}
}

// greetingOfDay is the one that the day's approval fixed, or until then that of the settings.
func (s *Service) greetingOfDay(ctx context.Context, row *ent.Day) (*render.Greeting, error) {
	if row.Greeting != nil {
		return s.loadGreeting(ctx, *row.Greeting)
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	return s.loadGreeting(ctx, current.greeting())
}

// greetingToFix is what an approval stores with a day. The transaction has store.DecisionLock.
func greetingToFix(ctx context.Context, client *ent.Client, current settings) (*column.Greeting, error) {
	fixed := render.WithDefaults(current.greeting())

	greeting, err := parseGreeting(ctx, client, fixed)
	if err != nil {
		return nil, err
	}

	fixed.Images = map[string]int64{}
	for _, image := range greeting.Images() {
		fixed.Images[image.Name] = image.ID
	}

	return &fixed, nil
}

// checkGreeting refuses settings whose greeting cannot be rendered. The transaction has store.DecisionLock.
func checkGreeting(ctx context.Context, client *ent.Client, row *ent.MailSettings) error {
	_, err := parseGreeting(ctx, client, settings{MailSettings: row}.greeting())

	return err
}

// loadGreeting returns a greeting that is ready to render for any number of people.
func (s *Service) loadGreeting(ctx context.Context, source column.Greeting) (*render.Greeting, error) {
	source.SenderName = cmp.Or(source.SenderName, s.setup.From.Name)

	greeting, err := parseGreeting(ctx, s.db.Client, source)
	if err != nil {
		return nil, err
	}

	for _, image := range greeting.Images() {
		row, err := s.db.MailImage.Get(ctx, image.ID)
		if err != nil {
			return nil, fmt.Errorf("read the image %s: %w", image.Name, err)
		}

		greeting.SetImageContent(image, row.Content)
	}

	return greeting, nil
}

func parseGreeting(ctx context.Context, client *ent.Client, source column.Greeting) (*render.Greeting, error) {
	images, err := imagesFor(ctx, client, source)
	if err != nil {
		return nil, err
	}

	return render.ParseGreeting(source, images)
}

// imagesFor returns the images that a greeting may show: those that its approval fixed, or else all that have a name.
func imagesFor(ctx context.Context, client *ent.Client, source column.Greeting) ([]render.Image, error) {
	if !source.Markdown {
		return nil, nil
	}

	if len(source.Images) == 0 {
		rows, err := namedImages(ctx, client)

		return list.Map(rows, func(row *imageRow) render.Image { return row.as(*row.Name) }), err
	}

	names := map[int64]string{}
	for name, id := range source.Images {
		names[id] = name
	}

	rows, err := queryImages(ctx, client, mailimage.IDIn(slices.Collect(maps.Keys(names))...))

	return list.Map(rows, func(row *imageRow) render.Image { return row.as(names[row.ID]) }), err
}

// greetingMessage is one person's greeting, with a new Message-ID.
func (s *Service) greetingMessage(current settings, greeting *render.Greeting, to person.Person, date time.Time) mail.Message {
	return s.messageWithLink(greeting, to, date, s.optOutURL(current, to.Email))
}

func (s *Service) messageWithLink(greeting *render.Greeting, to person.Person, date time.Time, optOutURL string) mail.Message {
	content, images := greeting.Render(to, date, optOutURL)

	message := s.newMessage(content, mail.Address{Name: to.Name, Address: to.Email})
	message.From.Name, message.ReplyTo = content.GetSenderName(), content.GetReplyTo()
	message.Images, message.OptOutURL = images, optOutURL

	return message
}
