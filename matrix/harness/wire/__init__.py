"""The protocols under the fakes. Every exchange is recorded, whether or not a fake knows its route."""
