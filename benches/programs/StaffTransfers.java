// Hires and transfers employees among a list of departments, then checks every employee's owner pointer.
import org.sosy_lab.sv_benchmarks.Verifier;

public class StaffTransfers {
    static class Employee {
        Department department;
        Employee colleague;
    }

    static class Department {
        final Department next;
        Employee staff;

        Department(Department next) {
            this.next = next;
        }

        void take(Employee employee) {
            assert employee.department == null;
            employee.department = this;
            employee.colleague = staff;
            staff = employee;
        }

        Employee release() {
            Employee employee = staff;
            employee.department.staff = employee.colleague;
            employee.department = null;
            return employee;
        }
    }

    static Department choose(Department d) {
        while (d.next != null && Verifier.nondetBoolean()) {
            d = d.next;
        }
        return d;
    }

    public static void main(String[] args) {
        Department company = new Department(null);
        while (Verifier.nondetBoolean()) {
            Department source = choose(company);
            if (Verifier.nondetBoolean()) {
                source.take(new Employee());
            } else if (source.staff != null) {
                choose(company).take(source.release());
            } else {
                company = new Department(company);
            }
        }
        for (Department d = company; d != null; d = d.next) {
            for (Employee e = d.staff; e != null; e = e.colleague) {
                assert e.department == d;
            }
        }
    }
}
