package notificationcmd

import (
	"context"
	"fmt"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

const maxImageBytes = 1 << 20

type imageCommand struct {
	Add    imageAddCommand    `cmd:"" help:"Upload an image, in place of any with that name."`
	List   imageListCommand   `cmd:"" help:"List the images."`
	Delete imageDeleteCommand `cmd:"" help:"Delete an image that the greeting does not show."`
}

type imageArgument struct {
	Name string `arg:"" help:"The image's name, as in logo."`
}

type imageAddCommand struct {
	imageArgument

	File string `arg:"" help:"A PNG, JPEG or GIF file of at most 1 MiB; - is standard input."`
}

func (c *imageAddCommand) Run(ctx context.Context, server *remote.Server) error {
	content, _, err := arg.ReadBytes(c.File, server.In, maxImageBytes)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Notification.UploadImage, &notificationv1.UploadImageRequest{Name: c.Name, Content: content})
	if err != nil {
		return err
	}

	image := response.GetImage()

	return server.Show(response, output.Table{{fmt.Sprintf("Stored %s, %s. With --body-format markdown, a greeting shows it with ![Description](%[1]s).",
		image.GetName(), pixelsText(image))}})
}

type imageListCommand struct{}

func (*imageListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ListImages, &notificationv1.ListImagesRequest{})
	if err != nil {
		return err
	}

	return server.ShowList(response, "images", "NAME,TYPE,PIXELS,BYTES,UPLOADED", list.Map(response.GetImages(), func(image *notificationv1.Image) []string {
		return []string{image.GetName(), image.GetContentType(), pixelsText(image), format.Int(image.GetSize()), format.Time(image.GetUploadedAt())}
	}))
}

type imageDeleteCommand struct{ imageArgument }

func (c *imageDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.DeleteImage, &notificationv1.DeleteImageRequest{Name: c.Name})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Deleted " + c.Name + ". Days that are already approved keep it."}})
}

func pixelsText(image *notificationv1.Image) string {
	return fmt.Sprintf("%dx%d", image.GetWidth(), image.GetHeight())
}
