"""Start the dashboard: `python app.py`."""

from renalmap.dashboard.cli import main

if __name__ == "__main__":
    main()
