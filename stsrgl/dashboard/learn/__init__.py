"""The Learn page's menu and layout. The lessons are in `stsrgl.lessons`."""
